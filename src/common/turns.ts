/** Gives a way to run work one piece at a time, in the order of asking. A failure holds up no later piece. */
export function takingTurns() {
  let turn: Promise<unknown> = Promise.resolve();
  return <Result>(work: () => Promise<Result>): Promise<Result> => {
    const result = turn.then(work);
    turn = result.catch(() => undefined);
    return result;
  };
}
