# The keys after the first empty line need only be accepted.
# allow-domain and publish are left out, since they do not go with unconfined.
version: 1
model: openai/from-config
max-steps: 2
tools: [read_file, execute_command]
deny: ['build.*', 工资/]
deny-command:
  - echo forbidden
limit:
  - read-lines=1
  - query-seconds=5
unconfined: true
yes: true

allow-command: echo
allow-write: '~'
backend: local
context-tokens: 50000
deny-pattern: 'rm\s+-rf'
encoding: gbk
network: false
read-only: false
reveal: .env.example

allow-read: '~'
author: 张三
guided: false
reply-tokens: 4000
