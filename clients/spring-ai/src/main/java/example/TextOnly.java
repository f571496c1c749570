package example;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.definition.ToolDefinition;
import tools.jackson.databind.json.JsonMapper;

/**
 * A tool that gives a model only the text of its result. Spring AI sends the JSON of all the
 * content, in which an image is up to a million characters of Base64 that no model can read.
 */
record TextOnly(ToolCallback tool) implements ToolCallback {
  private static final String NO_IMAGE = "[The image is not passed on, so you cannot see it.]";

  /** Wraps each of a server's tools. */
  static ToolCallbackProvider of(ToolCallbackProvider server) {
    return ToolCallbackProvider.from(
        Arrays.stream(server.getToolCallbacks()).map(TextOnly::new).toArray(ToolCallback[]::new));
  }

  @Override
  public ToolDefinition getToolDefinition() {
    return tool.getToolDefinition();
  }

  @Override
  public String call(String arguments) {
    return JsonMapper.shared()
        .readTree(tool.call(arguments))
        .valueStream()
        .map(part -> part.has("text") ? part.get("text").asString() : NO_IMAGE)
        .collect(Collectors.joining("\n"));
  }
}
