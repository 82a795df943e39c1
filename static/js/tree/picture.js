/** Says what the tree should show for one round of a record. All counting was done by the server. */
import { counted, shortName } from "../lib/format.js";
import { barOrder, letterOf, toneOf } from "../lib/legend.js";

/** @import { Round, RunRecord, Voice } from "../types.js" */
/** @import { Picture, Twig } from "./layout.js" */

/** @param {Voice} voice */
export function seatTone(voice) {
  if (voice.busy_with) return "running";
  return voice.tone ?? (voice.abstains ? "ABSTAIN" : voice.status);
}

/** @param {RunRecord} record @param {Round} round */
export function resultTone({ status, gate, claims }, { tone, split }) {
  if (gate && !gate.open && claims.length) return "SPLIT";
  const otherwise = { running: "running", finished: "done", failed: "failed" }[String(status)];
  return toneOf(tone, split, otherwise ?? "cancelled");
}

/** The weight behind each stance, then the weight still out. With no quorum, no stance has any.
 * @param {Round} round @returns {[string, number][]} */
export function shares({ verdict, weight, tones, open_weight }) {
  if (verdict === "NO_QUORUM") return [];
  const held = new Map(Object.entries(weight).map(([vote, each]) => [tones[vote], each]));
  const heaviestFirst = [...held].sort(([, a], [, b]) => b - a).map(([tone]) => tone);
  const order = heaviestFirst.some(letterOf) ? [...heaviestFirst, "waiting"] : barOrder("waiting");
  held.set("waiting", open_weight);
  return order.flatMap((tone) => (held.get(tone) ? [[tone, held.get(tone) ?? 0]] : []));
}

/** A seat's one sentence, with its key to its labels if it has one. @param {Voice} voice */
export function reasonOf({ summary, key }) {
  return summary && key ? `${summary} (${key})` : summary;
}

/**
 * @param {RunRecord} record
 * @param {Round} round
 * @param {{idle?: "idle" | "absent", saying?: (voice: Voice) => string, avatarOf?: (member: string) => string}} options `idle` before a run
 * @returns {Picture}
 */
export function pictureOf(record, round, { idle, saying = () => "", avatarOf = () => "" }) {
  const voting = Boolean(record.form);
  /** @param {Voice} voice @returns {Twig} */
  const twig = (voice) => {
    const blind = record.council.research && !voice.searches && !record.veiled ? "no search" : "";
    const misquotes = voice.quotes.some((quote) => !quote.found) ? "quote not found" : "";
    const twoFaced = record.wording?.seats.some((seat) => seat.id === voice.id && seat.both_ways);
    const member = record.council.seats.find(({ id }) => id === voice.id)?.member;
    const model = voice.title && !record.veiled ? shortName(voice.model) : "";
    const words = voice.error?.message ?? reasonOf(voice) ?? (saying(voice) || model);
    return {
      id: voice.id,
      name: voice.name,
      avatar: member && !record.veiled ? avatarOf(member) : "",
      tone: idle ?? seatTone(voice),
      vote: voice.vote ?? "",
      standing: idle ? "" : voice.standing,
      note: [blind, misquotes, twoFaced && "same vote on the opposite", words]
        .filter(Boolean)
        .join(" · "),
      moved: Boolean(voice.moved_from),
      carried: voice.carried,
    };
  };
  const providers = round.providers.map((provider) => {
    const seats = round.seats.filter((voice) => voice.provider === provider.provider).map(twig);
    const tones = seats.map((seat) => seat.tone);
    const undecided = provider.parts.length
      ? "divided"
      : (["running", "waiting", "done"].find((tone) => tones.includes(tone)) ?? tones[0]);
    return {
      id: provider.provider,
      name: provider.label,
      note: voting ? `${provider.rank} ×${provider.weight}` : counted(seats.length, "seat"),
      weight: voting ? provider.weight : seats.length,
      tone:
        idle ??
        toneOf(provider.tone, provider.split, undecided === "running" ? "waiting" : undecided),
      stance: provider.split ? "split" : (provider.stance ?? ""),
      parts: /** @type {[string, number][]} */ (provider.parts),
      seats,
    };
  });
  /** @type {[string, number][]} */
  const arcs = Object.keys(round.weight).length
    ? shares(round)
    : round.seats.map(({ status, tone }) => [tone ?? (status === "done" ? "done" : "waiting"), 1]);
  return {
    tone: idle ?? resultTone(record, round),
    verdict: round.verdict ?? "",
    answer: String(round.answer ?? ""),
    name: idle ? (voting ? "Verdict" : "Answer") : round.headline,
    note: idle ? "" : round.turnout,
    arcs: arcs.length ? arcs : [["waiting", 1]],
    providers,
  };
}
