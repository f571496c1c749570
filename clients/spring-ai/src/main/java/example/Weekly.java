package example;

import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.mcp.customizer.McpClientCustomizer;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;

/** Has a model write the weekly report, with kidglove's tools over MCP. */
@SpringBootApplication
public class Weekly {
  /** Does the job and exits. */
  public static void main(String[] args) {
    // The MCP SDK reads a server's stdout in the default charset, which Java 17 takes
    // from the system: on Chinese Windows, GBK would garble every result.
    if (!Charset.defaultCharset().equals(StandardCharsets.UTF_8)) {
      exit("Start Java with -Dfile.encoding=UTF-8.");
    }
    if (System.getenv("MODEL_KEY") == null) {
      exit("Set MODEL_KEY to your provider's API key.");
    }
    System.exit(SpringApplication.exit(SpringApplication.run(Weekly.class, args)));
  }

  private static void exit(String advice) {
    System.err.println(advice);
    System.exit(2);
  }

  @Bean
  CommandLineRunner report(
      ChatClient.Builder chat, ToolCallbackProvider kidglove, @Value("${job}") String job) {
    return args -> {
      ChatClient client = chat.defaultTools(TextOnly.of(kidglove)).build();
      System.out.println(client.prompt(job).call().content());
    };
  }

  @Bean
  @Profile("http")
  McpClientCustomizer<HttpClientStreamableHttpTransport.Builder> bearerToken(
      @Value("${KIDGLOVE_TOKEN}") String token) {
    return (name, transport) ->
        transport.addHttpRequestCustomizer(
            (request, method, uri, body, context) ->
                request.header("Authorization", "Bearer " + token));
  }
}
