// Numbers and dates in the user's locale.

export const count = (number) => number.toLocaleString();
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const dateAndTime = (moment) =>
  new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const timeOfDay = (moment) => new Date(moment).toLocaleTimeString([], { timeStyle: "short" });
export const dateOf = (moment, dateStyle = "medium") =>
  new Date(moment).toLocaleDateString([], { dateStyle });

/** A day such as 2026-03-14, without its year. */
export const shortDay = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });
