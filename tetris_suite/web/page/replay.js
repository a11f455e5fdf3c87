// Shows a replay. The gateway plays it, and sends what changes.

import { Connection } from "./connection.js";
import { byId, element, oncePerFrame, setText } from "./dom.js";
import "./settings.js";
import { Stage } from "./stage.js";
import { thisTab } from "./store.js";

/** @import { ReplayControl, ReplayFrame } from "../replays.js" */

const SEEK_EVERY_MS = 60;

/** @param {string} name @param {number} board A round starts with this board large. */
export function showReplay(name, board) {
  /** @type {ReplayFrame | undefined} */
  let frame;
  let sentBoard = 1;
  let isDragging = false;
  let lastSeek = 0;
  byId("replay").hidden = false;
  const seek = byId("seek", HTMLInputElement);
  const redraw = oncePerFrame(draw);
  const stage = new Stage(redraw);
  const connection = new Connection({
    opening: () => ({ type: "replay", name }),
    onNews(news, isFirst) {
      if (isFirst && frame) {
        send({ position: frame.position });
        sentBoard = 1;
      } else if (isFirst && board <= news.game.boards) {
        for (let number = 1; number < board; number++) stage.followNeighbour(news.game, 1);
      }
      frame = { ...frame, ...news };
      redraw();
    },
    onRefused({ text }) {
      frame = undefined;
      byId("replay").className = "failed";
      setText(byId("caption"), text);
      return true;
    },
  });

  /** @param {Omit<ReplayControl, "type">} control */
  function send(control) {
    connection.send({ type: "control", ...control });
  }

  function sendSeek() {
    lastSeek = performance.now();
    send({ position: seek.valueAsNumber });
  }

  function draw() {
    if (!frame) return;
    stage.draw(frame, frame[`board${frame.game.own}`]);
    if (stage.main !== sentBoard) send({ board: stage.main });
    sentBoard = stage.main;
    for (const id of /** @type {const} */ (["heading", "caption", "time", "play"])) {
      setText(byId(id), frame[id]);
    }
    byId("replay").className = frame.isReview ? "review" : "";
    byId("board").hidden = frame.game.boards === 1;
    byId("take-over").hidden = !frame.takeOver;
    seek.max = `${frame.length}`;
    if (!isDragging) seek.valueAsNumber = frame.position;
  }

  seek.oninput = () => {
    isDragging = true;
    if (performance.now() > lastSeek + SEEK_EVERY_MS) sendSeek();
  };
  seek.onchange = () => {
    isDragging = false;
    sendSeek();
  };
  byId("take-over").onclick = () => {
    if (!frame?.takeOver) return;
    // A tab of its own leaves this one's seat alone, and inherits its password.
    open(`./?${new URLSearchParams({ mode: "practice", replay: name, ...frame.takeOver })}`);
    send({ command: "stop" });
  };
  byId("download").onclick = () => download(name);
  byId("close").onclick = () => {
    if (frameElement) frameElement.closest("dialog")?.close();
    else location.assign("scores");
  };
  byId("board").onclick = () => {
    if (frame) stage.followNeighbour(frame.game, 1);
    redraw();
  };
  for (const each of byId("replay").querySelectorAll("button")) {
    if (each.value) each.onclick = () => send({ command: each.value });
  }
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
    if (frame && /^\d$/.test(event.key)) {
      send({ position: Math.floor((frame.length * Number(event.key)) / 10) });
    } else {
      pressButton(event);
    }
  });
  connection.open();
}

/** @param {KeyboardEvent} event */
function pressButton(event) {
  for (const each of document.querySelectorAll("button")) {
    if (!each.dataset.keys?.split("|").includes(event.key.toLowerCase())) continue;
    event.preventDefault();
    each.click();
  }
}

/** @param {string} name */
export async function download(name) {
  const headers = { "Tetris-Password": encodeURIComponent(thisTab.get("password") ?? "") };
  const answer = await fetch(`replays/${encodeURIComponent(name)}`, { headers }).catch(() => null);
  if (!answer?.ok) return alert((await answer?.text()) ?? "No connection to the host.");
  const link = element("a");
  link.href = URL.createObjectURL(await answer.blob());
  link.download = name;
  link.click();
}
