job: 把这 3 份日报合并成一份周报,存到 reports/week.md,再导出一份 Word
logging.level.root: warn
spring:
  main:
    banner-mode: off
    web-application-type: none
  ai:
    openai:
      base-url: ${MODEL_URL:https://api.deepseek.com}
      api-key: ${MODEL_KEY}
      chat.model: ${MODEL_NAME:deepseek-flash}
    # The default, 20s, gives up on a command that kidglove lets run for up to an hour.
    mcp.client.request-timeout: 61m
---
spring.config.activate.on-profile: "!http"
spring.ai.mcp.client.stdio.connections.kidglove:
  command: ${KIDGLOVE:kidglove}
  args: [mcp, -C, "${folder}"]
---
spring.config.activate.on-profile: http
spring.ai.mcp.client.streamable-http.connections.kidglove:
  url: ${KIDGLOVE_URL}
