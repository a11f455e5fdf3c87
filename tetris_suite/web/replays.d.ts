// What the page of scores and replays and the gateway say to each other.

import type { Frame } from "./messages.js";

// From the page

export type RecordsOpening = { type: "scores" } | { type: "replay"; name: string };

/** `replay_turns.py` lists the commands. `position` is in milliseconds. */
export interface ReplayControl {
  type: "control";
  command?: string;
  position?: number;
  /** The page shows this board large. */
  board?: number;
}

// From the gateway

export interface ScoresTable {
  title: string;
  headings: string[];
  /** The first cell is the rank, and the second the name. */
  rows: { cells: string[]; replay: string | null }[];
}

/** A message has one table, or else the note that follows them all. */
export interface ScoresNews {
  table?: ScoresTable;
  note?: string;
}

/** Of a seat's frame, this has the heading and what the stage draws. Each message adds to it. */
export interface ReplayFrame extends Frame {
  /** These two are in milliseconds. */
  position: number;
  length: number;
  /** This gives the position, the length and the speed in words. */
  time: string;
  /** The button for `pause` has this label. */
  play: string;
  caption: string;
  /** The caption is about one move, and needs more room. */
  isReview: boolean;
  /** An address with these fields plays on from this moment, as practice. */
  takeOver: Record<string, string> | null;
}
