/** Cuts text to a length, and never in the middle of a character. */
export const clip = (text: string, length: number): string =>
  (text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text).toWellFormed()
