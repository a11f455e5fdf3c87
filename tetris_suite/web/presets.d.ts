// The gateway makes `/presets.js` from the console's tables, in `presets.py`.

/** Each action's keys. A key is a place, such as `KeyZ`, or else the one character that it types. */
export type Bindings = Record<string, string[]>;

export const DEFAULT_KEYS: Bindings;
/** Each preset has only its changes to the default keys. */
export const PRESETS: Record<string, Bindings>;
export const PRESET_FOR_RULES: Record<string, string>;
/** On each layout, these places type something else than on a US keyboard. */
export const LAYOUTS: Record<string, Record<string, string>>;
/** Each theme has a colour for each shape, which may be empty. */
export const THEMES: Record<string, Record<string, string>>;
