// The server says where each ray lands in the image. This only looks the ray up in a tile.
layout(location = 0) in vec2 a_place;
layout(location = 1) in vec3 a_ray;

uniform mat4 u_tile_from_view;

out vec3 v_tile;

void main() {
  v_tile = (u_tile_from_view * vec4(a_ray, 1.0)).xyw;
  gl_Position = vec4(a_place, 0.0, 1.0);
}
