/** Where each node and link of the tree goes. It computes coordinates, and never touches the page. */
import "d3";

/**
 * @typedef {object} Twig A seat.
 * @property {string} id
 * @property {string} name
 * @property {string} [avatar]
 * @property {string} tone
 * @property {string} vote
 * @property {string} standing
 * @property {string} note
 * @property {boolean} [moved]
 * @property {boolean} [carried]
 *
 * @typedef {{id: string, name: string, note: string, weight: number, tone: string, stance: string, parts: [string, number][], seats: Twig[]}} Branch
 * @typedef {{tone: string, verdict: string, answer: string, name: string, note: string, arcs: [string, number][], providers: Branch[]}} Picture
 * @typedef {{x: number, y: number, r: number}} Place
 * @typedef {{source: [number, number], target: [number, number], width: number}} Link
 */

const NARROW = 560;
const GROUP_GAP = 0.22;

/** @param {Picture} picture @param {number} width */
export function layOut(picture, width) {
  const narrow = width < NARROW;
  const seatCount = d3.sum(picture.providers, (provider) => provider.seats.length);
  const row = seatCount <= 6 ? 62 : 39;
  const tree = d3
    .cluster()
    .nodeSize([row, 1])
    .separation((a, b) => (a.parent === b.parent ? 1 : 1 + GROUP_GAP))(
    d3.hierarchy(/** @type {any} */ (picture), (node) => node.providers ?? node.seats),
  );
  const [top = 0, bottom = 0] = d3.extent(tree.leaves(), (leaf) => leaf.x);
  const height = Math.max(bottom - top + row + 10, narrow ? 150 : 240);
  const shift = (height - (bottom - top)) / 2 - top;

  const heaviest = d3.max(picture.providers, (provider) => provider.weight) || 1;
  const total = d3.sum(picture.providers, (provider) => provider.weight) || 1;
  const rootRadius = narrow ? 25 : 46;
  const perWeight = Math.min((rootRadius * 1.25) / total, (narrow ? 13 : 20) / heaviest);
  const seatX = width - (narrow ? width * 0.39 : Math.min(width * 0.4, 340));
  const pillWidth = narrow ? 98 : 132;
  // In a tall tree the root stays on the first screen.
  const root = {
    x: rootRadius + (narrow ? 5 : 22),
    y: Math.min(height / 2 - (height < 300 ? 16 : 0), 330),
    r: rootRadius,
  };
  const free = seatX - (root.x + root.r) - pillWidth;
  const pillX = root.x + root.r + free * (narrow ? 0.5 : 0.56);

  let stacked = root.y - (total * perWeight) / 2;
  const providers = (tree.children ?? []).map((node) => {
    const branch = /** @type {Branch} */ (node.data);
    const size = Math.sqrt(branch.weight / heaviest);
    const y = node.x + shift;
    const thickness = branch.weight * perWeight;
    const strand = thickness / branch.seats.length;
    const r = narrow ? 5 + 4.5 * size : 6 + 8 * size;
    const half = Math.max(r + 4, 16);
    /** @type {Link} */
    const link = {
      source: [pillX + half, y],
      target: [root.x + root.r * 0.7, stacked + thickness / 2],
      width: thickness,
    };
    stacked += thickness;
    const seats = (node.children ?? []).map((leaf, index) => {
      const at = {
        x: seatX,
        y: leaf.x + shift,
        r: (narrow ? 5.5 : 6.5) + 5 * size * branch.seats.length ** -0.5,
      };
      const join = y - thickness / 2 + strand * (index + 0.5);
      /** @type {Link} */
      const toProvider = {
        source: [at.x, at.y],
        target: [pillX + pillWidth - 6, join],
        width: strand,
      };
      return { .../** @type {Twig} */ (leaf.data), ...at, link: toProvider };
    });
    const strands = strandsOf(branch, link);
    return { ...branch, x: pillX + (narrow ? 14 : half), y, r, half, link, strands, seats };
  });
  return {
    narrow,
    height,
    root,
    pillX,
    pillWidth,
    providers,
    seats: providers.flatMap((provider) => provider.seats),
  };
}

/** A provider's link, as one strand for each way in which its seats have divided.
 * @param {Branch} branch @param {Link} link */
function strandsOf({ id, tone, parts }, link) {
  const total = d3.sum(parts, ([, seats]) => seats);
  if (!total) return [{ id, tone, link }];
  let offset = -link.width / 2;
  return parts.map(([tone, seats], index) => {
    const width = (link.width * seats) / total;
    const drop = offset + width / 2;
    offset += width;
    const [source, target] = [link.source, link.target].map(
      ([x, y]) => /** @type {[number, number]} */ ([x, y + drop]),
    );
    return { id: `${id} ${index} of ${parts}`, tone, link: { source, target, width } };
  });
}
