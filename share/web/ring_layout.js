// Places nodes on rings around the origin. Each group has a wedge, and all are as far apart as fits.

const TURN = 2 * Math.PI;
const MOST_PITCH = 96;

function ringRadii(inner, outer, pitch) {
  const rings = Math.floor((outer - inner) / pitch) + 1;
  return Array.from({ length: rings }, (_, ring) => outer - (rings - 1 - ring) * pitch);
}

// Null if they do not fit.
function placeWedge(nodes, start, angle, radii, pitch, gap) {
  const rooms = radii.map((radius) => Math.max(Math.floor((angle * radius - gap) / pitch), 0));
  let room = rooms.reduce((a, b) => a + b), left = nodes.length;
  if (room < left) return null;
  const places = [];
  radii.forEach((radius, ring) => {
    const count = room > 0 ? Math.round((left * rooms[ring]) / room) : 0;
    const used = angle - gap / radius;
    for (let i = 0; i < count; i++) {
      const bearing = start + (angle - used) / 2 + (used * (i + 0.5)) / count;
      places.push({ node: nodes[places.length], radius, bearing, ...polar(radius, bearing) });
    }
    left -= count;
    room -= rooms[ring];
  });
  return places;
}

// Bearings run clockwise from the top.
export const polar = (radius, bearing) => ({ x: radius * Math.sin(bearing), y: -radius * Math.cos(bearing) });

// Returns {pitch, radii, wedges}; a wedge has its group's name, a start, an angle and places.
export function layOutRings(groups, inner, outer) {
  const count = groups.reduce((total, group) => total + group.nodes.length, 0);
  for (let pitch = MOST_PITCH; ; pitch *= 0.98) {
    const radii = ringRadii(inner + pitch / 2, outer - pitch / 2, pitch);
    const gap = groups.length > 1 ? pitch / 3 : 0;
    // What a wedge loses at its edges, counted in nodes.
    const edge = groups.length > 1 ? radii.length : 0;
    let start = 0;
    const wedges = groups.map(({ name, nodes }) => {
      const angle = (TURN * (nodes.length + edge)) / (count + edge * groups.length);
      const wedge = { name, start, angle, places: placeWedge(nodes, start, angle, radii, pitch, gap) };
      start += angle;
      return wedge;
    });
    if (wedges.every((wedge) => wedge.places)) return { pitch, radii, wedges };
  }
}

// The same for a few nodes, all on one ring.
export function layOutRing(nodes, radius) {
  const pitch = (TURN * radius) / (nodes.length + 1);
  return { pitch, radii: [radius], wedges: [{ places: placeWedge(nodes, 0, TURN, [radius], pitch, 0) }] };
}
