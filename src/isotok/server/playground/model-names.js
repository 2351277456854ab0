// Short names for a menu, which would cut long paths off before the part in which they differ.

const [LONGEST, LONGEST_END] = [28, 20];

const wordsOf = (name) => name.split(/(?<=[/\\_-])/);

/** Keeps the end of a long path, and each word at which it parts from another name. */
export function shortName(name, names) {
  if (name.length <= LONGEST) return name;
  const words = wordsOf(name);
  const forks = names.map(wordsOf).map((other) => words.findIndex((word, at) => word !== other[at]));
  const lengthFrom = (at) => words.slice(at).join("").length;
  const parts = [...words.keys()].filter((at) => at === 0 || /[/\\]$/.test(words[at - 1]));
  const end = parts.find((at) => lengthFrom(at) <= LONGEST_END) ?? parts.at(-1);
  const fits = lengthFrom(end) <= LONGEST;
  const isKept = (at) => forks.includes(at) || at === end || at === words.length - 1 || (fits && at > end);
  return words.map((word, at) => (isKept(at) ? word : at === 0 || isKept(at - 1) ? "…" : "")).join("");
}
