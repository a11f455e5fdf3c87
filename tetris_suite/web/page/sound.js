// Sounds and vibration for whoever plays or chooses. Every sound is a few soft notes.

import { settings } from "./settings.js";

/** @import { Frame } from "../messages.js" */

/**
 * A tune's notes are in semitones from the A of 440 Hz.
 * @typedef {[notes: number[], secondsEach: number, volume: number, vibrationMs?: number]} Tune
 * @type {Record<string, Tune>}
 */
const TUNES = {
  move: [[3], 0.015, 0.02],
  turn: [[10], 0.025, 0.03],
  hold: [[-2, 3], 0.035, 0.04],
  lock: [[-17], 0.05, 0.1, 8],
  clear1: [[3, 7], 0.05, 0.06, 20],
  clear2: [[3, 7, 10], 0.05, 0.06, 20],
  clear3: [[3, 7, 10, 15], 0.05, 0.06, 20],
  special: [[3, 10, 15, 19, 22], 0.055, 0.07, 40],
  hit: [[-18, -23], 0.07, 0.12, 60],
  offer: [[10], 0.06, 0.04, 8],
  count: [[-2], 0.1, 0.06],
  start: [[10], 0.2, 0.06, 20],
  won: [[3, 7, 10, 15, 10, 15], 0.11, 0.07, 80],
  lost: [[-2, -6, -9, -14], 0.15, 0.07, 80],
};
/** @type {Record<string, string>} */
const TUNE_FOR_MOVE = {
  left: "move",
  right: "move",
  rotate: "turn",
  ccw: "turn",
  flip: "turn",
  hold: "hold",
  drop: "lock",
};

/** @type {AudioContext | undefined} */
let audio;
/** @type {Set<string>} */
const due = new Set();

/** Starting the audio takes a while, so call this before the first key. */
export function prepareSound() {
  const wake = () => {
    if (settings.sound && window.AudioContext) audio ??= new AudioContext();
    if (!settings.sound) audio?.suspend();
    else if (audio?.state !== "running") audio?.resume().catch(() => {});
  };
  // A browser plays nothing until one of these has happened.
  for (const type of ["keydown", "pointerup", "touchend", "lookchange"])
    addEventListener(type, wake);
  setTimeout(wake); // The page asks for its seat first.
}

/** @param {string} action */
export function playMove(action) {
  if (action in TUNE_FOR_MOVE) playSoon(TUNE_FOR_MOVE[action]);
}

/** The timer has locked a piece. */
export function playLock() {
  playSoon("lock");
}

/** Play what has happened between two frames. @param {Frame | null} before @param {Frame} frame */
export function playNews(before, frame) {
  const tune = before && frame.game.role !== "spectator" && tuneFor(before, frame);
  if (tune) playSoon(tune);
}

/** @param {Frame} before @param {Frame} frame */
function tuneFor(before, frame) {
  const { state, clear, game, offer } = frame;
  /** @param {Frame} each */
  const countdown = ({ notice }) => notice?.kind === "countdown" && notice.number;
  if (countdown(frame) && countdown(frame) !== countdown(before)) return "count";
  if (countdown(before) && state.phase === "playing") return "start";
  if (game.role === "chooser") return offer?.id && offer.id !== before.offer?.id ? "offer" : "";
  if (state.outcome !== before.state.outcome) return state.outcome;
  if (clear && clear.n !== before.clear?.n) {
    return clear.isSpecial || clear.lines > 3 ? "special" : `clear${clear.lines}`;
  }
  const own = /** @type {const} */ (`board${game.own}`);
  return frame[own].isHit && !before[own]?.isHit ? "hit" : "";
}

/** Sounds wait until the move has been drawn, and many alike are then one. @param {string} name */
function playSoon(name) {
  if (document.hidden || due.has(name) || !TUNES[name]) return;
  due.add(name);
  requestAnimationFrame(() => setTimeout(() => play(name)));
}

/** @param {string} name */
function play(name) {
  due.delete(name);
  const [notes, seconds, volume, vibrationMs] = TUNES[name];
  const mayVibrate = settings.vibration && navigator.userActivation?.hasBeenActive;
  if (vibrationMs && mayVibrate) navigator.vibrate?.(vibrationMs);
  if (!settings.sound || audio?.state !== "running") return;
  for (const [index, note] of notes.entries()) {
    const start = audio.currentTime + index * seconds;
    const end = start + 3 * seconds;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (note / 12) });
    const envelope = new GainNode(audio, { gain: 0 });
    // A note that began or ended at once would click.
    envelope.gain.setTargetAtTime(volume, start, 0.002);
    envelope.gain.setTargetAtTime(0, start + 0.008, seconds / 2);
    tone.connect(envelope).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
  }
}
