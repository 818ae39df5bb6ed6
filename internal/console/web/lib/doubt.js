// Changes whose reply may be lost.
import { ApiError, failedWith } from './api.js';

/** Reports whether a change that failed with this error may have been made all the same. @param {unknown} error */
export const leavesDoubt = (error) => failedWith(error, 'UNREACHABLE') || failedWith(error, 'DATABASE_UNAVAILABLE');

/** Throws the error of a change, or in its place that the outcome is not known. @param {unknown} error @returns {never} */
export function failOrDoubt(error) {
  throw leavesDoubt(error) ? new ApiError({ message: 'No reply came, so this may or may not have gone through.', details: [{ reason: 'IN_DOUBT' }] }) : error;
}

/**
 * Makes a change safe to try again. Once a reply has been lost, `find` is asked whether the change was made after all.
 * @template {unknown[]} Arguments
 * @template Reply
 * @param {(...args: Arguments) => Promise<Reply>} send
 * @param {() => Promise<Reply | undefined | false>} find
 * @returns {(...args: Arguments) => Promise<Reply>}
 */
export function safeToRepeat(send, find) {
  let isInDoubt = false;
  const look = async () => isInDoubt && find().catch(failOrDoubt);
  return async (...args) => {
    const earlier = await look();
    if (earlier) return earlier;
    try {
      return await send(...args);
    } catch (error) {
      isInDoubt ||= leavesDoubt(error);
      return (await look()) || failOrDoubt(error);
    }
  };
}
