// What a player's page and the gateway say about bots. `bot_rooms.py` is the gateway's side.

export type BotRequest = { type: "add-bot"; skill: string } | { type: "remove-bots" };

export interface BotOffer {
  /** This heads the skills' buttons. */
  title: string;
  /** A bot can be added at each of these skills. There are none while no seat is free. */
  skills: { value: string; label: string; about: string }[];
  /** This is the label of the button that sends the bots away, if they can be. */
  remove: string;
  /** This says who is on the way, or why a bot has not come. */
  status: string;
}
