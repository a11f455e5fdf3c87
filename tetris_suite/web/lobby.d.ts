// What the gateway sends to a lobby. `directory.py` is the gateway's side.

export interface ListedRoom {
  name: string;
  about: string;
  /** These lost players' seats are kept for them. */
  keptFor: string[];
  freeRoles: string[];
  /** A visitor most likely wants this role. */
  role: string;
  /** This is missing if the engine has not said. */
  isMatch?: boolean;
  /** In a match, a chooser is asked for which of these boards. */
  boards: [board: number, player: string][];
}

/** A field of a form has choices, or is a number. `screens/room_form.py` explains them. */
export type FormField = {
  name: string;
  label: string;
  default: string;
  onlyIf?: [field: string, answer: string];
} & (
  | { choices: { value: string; label: string; about: string }[] }
  | { min: number; max: number; about: string; isOptional: boolean }
);

export interface RoomForm {
  game: FormField;
  /** Each answer to `game` decides some settings, and has fields for the others. */
  kinds: Record<string, { settings: Record<string, string>; fields: FormField[] }>;
}

export interface LobbyNews {
  rooms?: ListedRoom[];
  /** Nobody is in these rooms, but a new one cannot have their names. */
  emptyRooms?: string[];
  /** The form is null if the engine cannot make rooms. */
  form?: RoomForm | null;
  /** The rooms are a guess. A lobby that opens with `look` has the gateway ask the engine. */
  mayLook?: boolean;
}
