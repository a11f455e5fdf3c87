// What the gateway sends. Cells are [column, row], from the bottom left.

/** @typedef {[number, number]} Cell */
/** @typedef {{x: number, y: number, turn: number}} Box Where a shape's square box is. */
/** @typedef {{n: number, shape: string, cells: Cell[], box: Box | null}} Piece */

/**
 * @typedef {object} Board
 * @property {string} name
 * @property {string[]} rows From the bottom: a shape's letter, G for garbage, or a dot.
 * @property {Piece | null} piece
 * @property {string[] | null} next
 * @property {{shape: string | null, ready: boolean} | null} held
 * @property {Record<string, string>} stats
 * @property {number} wins
 * @property {number} incoming
 * @property {boolean} isHit
 * @property {boolean} isOut
 * @property {number[]} flash Rows that have just cleared, from 1.
 */

/**
 * @typedef {object} Game
 * @property {string} role
 * @property {string | null} room
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {number} boards
 * @property {number} own
 * @property {number | null} firstTo
 * @property {boolean} isDuel
 * @property {boolean} hasPreview
 * @property {Record<string, Cell[]>} pictures
 */

/**
 * @typedef {object} Moves
 * @property {number} width
 * @property {number} rows With the hidden ones.
 * @property {Record<string, Cell[][]>} rotations
 * @property {Record<string, number>} turns
 * @property {Record<string, Record<string, Cell[]>[]>} kicks
 * @property {Record<string, Box>} spawns
 */

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string[]} lines
 * @property {number | null} number
 * @property {string[][]} table
 * @property {string} caption
 * @property {string} banner
 * @property {string} headline
 * @property {[string, string][][]} figures
 * @property {Record<string, string>} buttons Their labels, by action.
 * @property {boolean} invites
 */

/**
 * @typedef {object} Offer
 * @property {number | null} id
 * @property {string[] | null} shapes
 * @property {number | null} pick
 * @property {{share: number, text: string, isShort: boolean} | null} time
 */

/**
 * @typedef {object} State
 * @property {string} link
 * @property {string | null} phase
 * @property {boolean} isRivalsTurn
 * @property {number | null} pauses
 * @property {boolean} mayResume
 * @property {boolean} isNewResult The game has only just ended, so no key may dismiss its result.
 * @property {number | null} game Counts the room's games.
 */

/**
 * Each message has only the parts of it that have changed.
 * @typedef {object} FrameParts
 * @property {number} ack The last key whose effect is in it.
 * @property {Piece | null} piece That of the visitor's own board, which comes without it.
 * @property {{ticket: string, token: string | null}} seat
 * @property {Game} game
 * @property {State} state
 * @property {Moves | null} [moves]
 * @property {string[]} actions
 * @property {string} heading
 * @property {string[]} notes
 * @property {Notice | null} notice
 * @property {Offer | null} offer
 * @property {string[]} guessed
 * @property {{chooser: string, spectators: number} | null} seats
 * @typedef {FrameParts & Record<`board${number}`, Board>} Frame
 */

/** @typedef {{action: string, n: number | null, seq: number}} Key */
/** @typedef {{code: string, text: string}} Problem */
/** @typedef {{url: string, code: string[]}} Invitation */

/**
 * @typedef {object} ListedRoom
 * @property {string} name
 * @property {string} about
 * @property {number} freeBoards
 * @property {boolean} needsChooser
 * @property {string} role The one that a visitor most likely wants.
 * @property {Record<string, string | number | null>} settings
 */

/**
 * @typedef {object} WallRoom
 * @property {number} width
 * @property {number} height
 * @property {string | null} notice
 * @property {Board[]} boards
 */

/** @typedef {{id: number, role: string, label: string, away: boolean | null}} Occupant */

export {};
