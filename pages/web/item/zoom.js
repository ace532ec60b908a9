// An image at any size and angle: small or sideways text is often what the label is about.

import { button, h, openDialog } from "../dom.js";

const BACKDROPS = ["checked", "white", "black"];
const STEP = 1.4;
const PAN = 80;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function openZoom(root, images, first) {
  const view = { index: first, scale: 1, turns: 0, x: 0, y: 0, backdrop: 0 };
  const image = h("img", { draggable: "false", onload: () => fit() });
  const readout = h("span", { class: "gl-muted gl-readout" });

  const draw = () => {
    const { x, y, turns, scale, backdrop, index } = view;
    image.style.transform = `translate(-50%, -50%) translate(${x}px, ${y}px) rotate(${turns * 90}deg) scale(${scale})`;
    image.dataset.backdrop = BACKDROPS[backdrop % BACKDROPS.length];
    readout.textContent = `${images.length > 1 ? `${index + 1} of ${images.length} · ` : ""}${Math.round(scale * 100)}%`;
  };
  const change = (changes) => {
    Object.assign(view, changes);
    draw();
  };
  const fit = () => {
    const sides = [image.naturalWidth || 1, image.naturalHeight || 1];
    const [width, height] = view.turns % 2 ? sides.reverse() : sides;
    change({
      x: 0,
      y: 0,
      scale: Math.min((stage.clientWidth - 24) / width, (stage.clientHeight - 24) / height, 8),
    });
  };
  // The point at (x, y) from the centre stays where it is.
  const zoom = (factor, x = 0, y = 0) => {
    const scale = Math.min(40, Math.max(0.02, view.scale * factor));
    const grown = scale / view.scale;
    change({ scale, x: x + (view.x - x) * grown, y: y + (view.y - y) * grown });
  };
  const pan = (x, y) => change({ x: view.x + x, y: view.y + y });
  const rotate = () => {
    view.turns += 1;
    fit();
  };
  const show = (index) => {
    change({ index: index % images.length, turns: 0 });
    image.alt = images[view.index].alt;
    image.src = images[view.index].src;
  };

  const tools = [
    ["Larger", "+", () => zoom(STEP)],
    ["Smaller", "-", () => zoom(1 / STEP)],
    ["Fit", "0", fit],
    ["Rotate", "r", rotate],
    ["Backdrop", "b", () => change({ backdrop: view.backdrop + 1 })],
    ...(images.length > 1 ? [["Next", "n", () => show(view.index + 1)]] : []),
  ];
  const onKey = (event) => {
    const pressed = { "=": "+" }[event.key] ?? (event.code === "Digit0" ? "0" : event.key.toLowerCase());
    const tool = tools.find(([, key]) => key === pressed);
    if (tool) tool[2]();
    else if (ARROWS[event.key]) pan(...ARROWS[event.key].map((sign) => sign * PAN));
    return Boolean(tool ?? ARROWS[event.key]);
  };
  const buttons = tools.map(([title, key, action]) => button(title, action, { key, repeats: true }));
  const options = { title: "Image", className: "gl-zoom", tools: [readout, buttons], closingKey: "z", onKey };
  const stage = openDialog(root, options, image).body;
  followPointers(stage, pan, zoom);
  show(first);
}

function followPointers(stage, pan, zoom) {
  const pointers = new Map();
  const fromCentre = ({ clientX, clientY }) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  };
  const distance = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY) || 1;
  stage.onpointerdown = (event) => {
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, fromCentre(event));
  };
  stage.onpointerup = stage.onpointercancel = (event) => pointers.delete(event.pointerId);
  stage.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), fromCentre(event)];
    if (!before) return;
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((place) => place !== now);
    if (other) zoom(distance(now, other) / distance(before, other), ...other);
    else pan(now[0] - before[0], now[1] - before[1]);
  };
  stage.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), ...fromCentre(event));
  };
}
