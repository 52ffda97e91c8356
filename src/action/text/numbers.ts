import { type Language, oneOf, optional, sequence, star, union } from "./language.ts";

/** A count as the shell prints it. A leading zero would make it octal, and perhaps invalid. */
export const COUNT: Language = union("0", sequence(oneOf("123456789"), star(oneOf("0123456789"))));
export const DECIMAL: Language = sequence(optional("-"), COUNT);
