// What the gateway tells the wall. `wall.py` is the gateway's side.

import type { Board, Grid, Invitation, Role } from "./messages.js";

/** This is all that a small board draws. */
export type BareBoard = Omit<Board, "next" | "held" | "stats" | "decides" | "offer" | "wins">;

export interface WallRoom extends Grid {
  /** This concerns the whole room. Each board has its own notice too. */
  notice: string | null;
  boards: BareBoard[];
}

export interface ScoreRow {
  rank: number;
  label: string;
  isBot: boolean;
  figure: string;
}

export interface ScoreTable {
  title: string;
  rows: ScoreRow[];
  /** Only a tournament's standings have this. */
  tournament?: "running" | "final";
}

export interface Occupants {
  room: string;
  people: { id: number; role: Role; label: string; away: boolean | null }[];
}

export interface WallNews {
  /** A room that has gone comes with null. */
  rooms?: [name: string, room: WallRoom | null][];
  /** The first table is always in sight, and the others take turns. */
  tables?: ScoreTable[];
  invitation?: Invitation;
  /** The rest are only for the admin. */
  visit?: string;
  who?: Occupants;
  done?: string;
}
