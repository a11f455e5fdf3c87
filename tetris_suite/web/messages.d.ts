// What the page and the gateway say to each other. `messages.py` is the gateway's side.
//
// No browser loads this file. `tsc --checkJs` reads it, and so rejects a script that misspells a
// field, an action or a phase. A test holds the lists of names equal to the gateway's enums.

import type { BotOffer, BotRequest } from "./bots.js";
import type { RecordsOpening, ReplayControl } from "./replays.js";

// Names

export type Role = "player" | "chooser" | "spectator";
export type Phase = "waiting" | "playing" | "paused" | "over";
export type Link = "connecting" | "connected" | "reconnecting" | "closed";
export type NoticeKind =
  | "plain"
  | "waiting"
  | "countdown"
  | "awaits-key"
  | "rivals-turn"
  | "paused"
  | "result"
  | "reconnecting"
  | "stalled"
  | "closed"
  | "stopped";

export type MoveAction =
  "left" | "right" | "down" | "rotate" | "ccw" | "flip" | "drop" | "hold" | "undo";
export type PickAction = "one" | "two" | "three";
export type ChooserSeatAction = "remove-chooser" | "close-chooser" | "open-chooser";
export type ButtonAction = "pause" | "restart" | "quit";
/** An action is what a key or a button does. The page handles `menu`, `help` and `board` alone. */
export type Action =
  | MoveAction
  | PickAction
  | ChooserSeatAction
  | ButtonAction
  | "resume"
  | "hint"
  | "menu"
  | "help"
  | "board";

/** The page acts on these reasons for a refusal. For any other, it only shows the text. */
export type RefusalCode =
  "bad-admin" | "bad-password" | "removed" | "replaced" | "seat-taken" | "stopped" | "unreachable";

// From the page

/** A seat is asked for by `role`, `name`, `room` and `board`, and by a new room's settings. */
export type WantedSeat = Record<string, string | number>;

/** A page that has had a seat shows this to get it back. */
export interface SeatProof {
  /** The gateway finds the seat by this. */
  ticket?: string;
  /** An extended engine finds the seat by this. */
  token?: string | null;
  /** The gateway seats these bots again, if they have gone. */
  lineup?: string[];
  /** If the room has gone, it is made again with these, and not as another kind. */
  settings?: Record<string, string | number | null>;
}

/** The admin's wall shows one of these. `admin.py` explains them. */
export interface AdminProof {
  ticket?: string | null;
  admin?: string;
  visit?: string | null;
}

/** The first message on a WebSocket says what the page wants. */
export type Opening = { password?: string | null } & (
  | { type: "lobby"; look?: number }
  | ({ type: "wall" } & AdminProof)
  | ({ type: "join" } & SeatProof)
  | RecordsOpening
);

export interface Move {
  action: MoveAction;
  /** The move is only for the piece of this number. Null means whichever is falling. */
  n: number | null;
  /** The page numbers its moves, and a frame's `ack` is one of these numbers. */
  seq: number;
}

export type AdminRequest =
  | { type: "who"; room: string }
  | { type: "kick"; id: number }
  | { type: "kick"; label: string }
  | { type: "close"; room: string }
  | { type: "end-visit" };

export type PageMessage =
  | Opening
  | AdminRequest
  | BotRequest
  | ReplayControl
  | { type: "pong"; ping: string }
  | { type: "invite"; url: string }
  | { type: "key"; action: Action; offer?: number | null }
  | ({ type: "key"; repeat: number } & Move);

// From the gateway, to any page

export interface Refusal {
  code: RefusalCode;
  text: string;
}

export interface Invitation {
  url: string;
  /** These are the rows of a QR code, in which "1" is dark. There may be none. */
  code: string[];
}

// From the gateway, to a seat

/** A cell is a column and a row, from 0 at the bottom left. */
export type Cell = [x: number, y: number];

export interface Grid {
  width: number;
  height: number;
}

/** A piece rotates within a square box. `turn` counts its clockwise quarter turns. */
export interface Box {
  x: number;
  y: number;
  turn: number;
}

export interface Piece {
  n: number;
  shape: string;
  cells: Cell[];
  /** A piece has no box if its cells are not those of its shape, and is then not predicted. */
  box: Box | null;
}

export interface Board {
  name: string;
  /** This person picks the board's pieces. In a duel that goes without saying. */
  chooser: string;
  /** The bottom row comes first. A cell is a shape's letter, G for garbage, or a dot. */
  rows: string[];
  piece: Piece | null;
  next: string[] | null;
  held: { shape: string | null; ready: boolean } | null;
  /** These figures are shown beside the board, each under its label. */
  stats: Record<string, string>;
  wins: number;
  /** A small board shows this one figure. */
  standing: string;
  /** The figure in `stats` that has this label decides the game. There may be none. */
  decides: string;
  /** A board that is out, or whose round is decided, has a place such as "3rd". */
  place: string;
  /** This says why this one board of a match is idle. */
  notice: { title: string; line: string } | null;
  /** A match's spectator sees each board's offer. */
  offer: { shapes: string[]; pick: number | null } | null;
  /** The bot would put the piece in these cells. */
  suggestion: Cell[];
  /** This many rows of garbage are on their way. */
  incoming: number;
  isHit: boolean;
  isOut: boolean;
  /** These rows, counted from 1, have just been cleared. */
  flash: number[];
}

export interface Game extends Grid {
  role: Role;
  room: string | null;
  name: string;
  rules: string | null;
  boards: number;
  /** This is the number of the visitor's own board, from 1. */
  own: number;
  firstTo: number | null;
  isDuel: boolean;
  hasPreview: boolean;
  /** A preview draws each shape with these cells. */
  pictures: Record<string, Cell[]>;
}

export interface State {
  link: Link;
  phase: Phase | null;
  /** This board is large, unless the visitor has chosen another. */
  focus: number;
  /** The visitor's board has just won or lost a game, a round or a match. */
  outcome: "won" | "lost" | null;
  isPaused: boolean;
  /** A countdown is running. */
  isStarting: boolean;
  /** The host has ended the game, and may start again. */
  isStopped: boolean;
  /** The player has this many pauses left. Null means that there is no limit. */
  pauses: number | null;
  leavingForfeits: boolean;
  mayResume: boolean;
  /** A restart needs no confirming, and need not wait for a new result to be read. */
  restartsAtOnce: boolean;
  /** The game has only just ended, so no key may dismiss its result. */
  isNewResult: boolean;
  /** This counts the room's games. */
  game: number | null;
}

/** The page predicts a move by these rules. */
export interface Moves {
  width: number;
  /** The hidden rows above the grid are included. */
  rows: number;
  /** Each shape has these cells within its box, at each turn. */
  rotations: Record<string, Cell[][]>;
  /** Each action that rotates adds this many turns. */
  turns: Record<string, number>;
  /** A blocked rotation tries the offsets `kicks[shape][turn][action]`, if the rules have any. */
  kicks: Record<string, Record<string, Cell[]>[]> | null;
  spawns: Record<string, Box>;
}

/** The page counts tenths of a second on from `ms`, in the figure that has this label. */
export interface Clock {
  label: string;
  ms: number;
}

export type Figure = [label: string, value: string];

export interface Notice {
  kind: NoticeKind;
  /** The notice belongs over this board. Null means that it concerns the whole room. */
  board: number | null;
  caption: string;
  title: string;
  banner: string;
  headline: string;
  number: number | null;
  lines: string[];
  figures: Figure[][];
  /** The first row has the headings. */
  table: string[][];
  /** These are the buttons' labels. */
  buttons: Partial<Record<ButtonAction, string>>;
  /** The notice is too wide for one well. */
  isWide: boolean;
}

export interface Offer {
  id: number | null;
  shapes: string[] | null;
  pick: number | null;
  time: { share: number; text: string; isShort: boolean } | null;
  isHiddenByEngine: boolean;
}

/** A frame is all that a seat's page shows. A message has only the parts that have changed. */
export interface Frame {
  /** The frame has the effect of the moves up to this one. */
  ack: number;
  /** This is the piece on the visitor's own board, which comes without it. */
  piece: Piece | null;
  [board: `board${number}`]: Board;
  seat: SeatProof;
  game: Game;
  state: State;
  moves?: Moves | null;
  /** The visitor can take these actions at present. */
  actions: Action[];
  heading: string;
  /** The most important note is the last. */
  notes: string[];
  clock: Clock | null;
  /** Piece `n` made the latest clear. A spin or a perfect clear is special. */
  clear: { n: number; lines: number; isSpecial: boolean } | null;
  notice: Notice | null;
  offer: Offer | null;
  bots?: BotOffer | null;
  /** This names the replay of the result that is on show. */
  replay: string | null;
  /** On a quiz-protocol engine, these shapes in the preview and the offers are guesses. */
  guessed: string[];
  seats: { chooser: string; spectators: number } | null;
}

export type SeatNews = Partial<Frame> & { invitation?: Invitation; note?: string };
