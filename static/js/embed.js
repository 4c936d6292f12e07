// An embed: the split view and a few controls, chosen by `?controls=near,far`.
import { byId } from "./dom.js";
import { controlBar, offeredControls } from "./panels/controls.js";
import { splitView } from "./views/split_view.js";

const { session, views } = splitView({ embedded: true });

const wanted = new URLSearchParams(location.search).get("controls")?.split(",");
const { controls: own } = session.document;
const offered = offeredControls(session.document);
const controls = wanted
  ? offered.filter(({ label }) => wanted.includes(label.replaceAll(",", "")))
  : own.length
    ? own
    : offered;
const bar = controlBar(session, () => controls);
byId("controls").replaceWith(bar.element);
session.on("change", bar.update);
bar.update();

// "Open in Frusta" takes the reader's changes along.
let timer = 0;
session.on("reply", ({ changed }) => {
  if (!changed) return;
  clearTimeout(timer);
  timer = window.setTimeout(
    async () => byId("open-full").setAttribute("href", `/#${await session.fragment()}`),
    200,
  );
});

// A page may hold many embeds, and a browser only a few WebGL contexts.
let started = false;
new IntersectionObserver((entries) => {
  const inView = entries[entries.length - 1].isIntersecting;
  if (started) views.keepContext(inView);
  else if (inView) views.start();
  started ||= inView;
}).observe(views.canvas);

Object.assign(window, { frusta: { session, views } });
