-- What each agent has used of the judge in the current period of its cap.

CREATE TABLE judge_tokens (
    agent   text COLLATE "C" NOT NULL,
    -- The length of the period.
    seconds bigint NOT NULL,
    start   timestamptz NOT NULL,
    -- With the most that requests in progress may use.
    tokens  bigint NOT NULL,
    PRIMARY KEY (agent, seconds)
);
