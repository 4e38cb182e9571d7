// Numbers and times as people read them. What is unknown shows as a dash.

const UNKNOWN = "–";
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TIME_UNITS = [["d", 86400], ["h", 3600], ["min", 60]];
const PREFIXES = ["", "k", "M", "G", "T"];

const known = (format) => (value) => (value == null || Number.isNaN(value) ? UNKNOWN : format(value));

export const count = known(WHOLE.format);
export const decimal = known(SHORT.format);
export const percent = known((share) => `${Math.round(100 * share)}%`);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const moment = known((time) => time.replace("T", " ").replace("Z", " UTC"));
export const ago = (time, now) => `${duration(Math.max(Date.parse(now) - Date.parse(time), 0) / 1000)} ago`;

export const duration = known((seconds) => {
  const [unit, size] = TIME_UNITS.find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return `${count(seconds / size)} ${unit}`;
});

export const bytes = known((amount) => {
  let at = 0;
  for (; at + 1 < PREFIXES.length && Math.round(amount) >= 1000; at++) amount /= 1000;
  return `${amount.toFixed(at > 0 && amount < 9.95 ? 1 : 0)} ${PREFIXES[at]}B`;
});

export const rate = known((amount) => `${bytes(amount)}/s`);

function angle(degrees, positive, negative) {
  const size = Number(Math.abs(degrees).toFixed(5));
  return `${size}°${size === 0 || size === 180 ? "" : degrees > 0 ? positive : negative}`;
}

export const wrapLongitude = (degrees) => degrees - 360 * Math.floor((degrees + 180) / 360);
export const longitude = (degrees) => angle(wrapLongitude(degrees), "E", "W");
export const latitude = (degrees) => angle(degrees, "N", "S");
