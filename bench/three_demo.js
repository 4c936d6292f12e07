// The peers for bench/page.py: a minimal three.js camera demo, which can also draw many cameras.
import { CameraHelper, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

window.demo = (poses, [width, height], antialias) => {
  const renderer = new WebGLRenderer({ antialias });
  renderer.setSize(width, height);
  document.body.append(renderer.domElement);
  const [scene, observer] = [new Scene(), new PerspectiveCamera(45, width / height, 1, 1000)];
  new OrbitControls(observer, renderer.domElement).update();
  for (const pose of poses) {
    const camera = new PerspectiveCamera(53, 1, 0.01, 0.5);
    camera.matrixWorld.set(...pose.flat());
    scene.add(new CameraHelper(camera));
  }
  window.gl = renderer.getContext();
  window.orbitTo = (yawDeg) => {
    observer.position.setFromSphericalCoords(90, 1.2, (yawDeg * Math.PI) / 180);
    observer.lookAt(0, 0, 0);
    renderer.render(scene, observer);
  };
};
