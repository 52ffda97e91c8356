export const EXIT_STATUS = { accept: 0, reject: 1, badInput: 2, quarantine: 3 } as const;
