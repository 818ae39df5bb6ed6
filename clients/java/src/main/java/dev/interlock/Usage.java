package dev.interlock;

import java.time.Duration;
import java.util.Objects;
import java.util.UUID;

/**
 * One request to a model.
 *
 * @param id makes a report that is made twice count once; null stands for a new one
 * @param model the model that answered
 * @param inputTokens the tokens that it read
 * @param outputTokens the tokens that it wrote
 * @param latency how long it took
 */
public record Usage(String id, String model, long inputTokens, long outputTokens, Duration latency) {
  public Usage {
    id = id == null || id.isEmpty() ? UUID.randomUUID().toString() : id;
    Objects.requireNonNull(model, "model");
    Objects.requireNonNull(latency, "latency");
  }

  public Usage(String model, long inputTokens, long outputTokens) {
    this(null, model, inputTokens, outputTokens, Duration.ZERO);
  }
}
