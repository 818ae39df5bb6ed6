// Changes whose reply may be lost.
import { ApiError, failedWith } from './api.js';

/** Reports whether a change that failed with this error may have been made all the same. @param {unknown} error */
export const leavesDoubt = (error) => failedWith(error, 'UNREACHABLE') || failedWith(error, 'DATABASE_UNAVAILABLE');

export const doubt = () => new ApiError({ message: 'No reply came, so this may or may not have gone through.', details: [{ reason: 'IN_DOUBT' }] });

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
  const look = async () => isInDoubt && find().catch((error) => Promise.reject(leavesDoubt(error) ? doubt() : error));
  return async (...args) => {
    const earlier = await look();
    if (earlier) return earlier;
    try {
      return await send(...args);
    } catch (error) {
      isInDoubt ||= leavesDoubt(error);
      const made = await look();
      if (made) return made;
      throw leavesDoubt(error) ? doubt() : error;
    }
  };
}
