export const EXIT = {
  completed: 0,
  refused: 1,
  usage: 2,
  failed: 3,
  budget_reached: 4,
  interrupted: 130,
} as const;
