# docs/operations.md describes what a user may want to change.
server:
  address: 127.0.0.1
  tomcat:
    threads:
      # Above all queued runs and waiting queries together, so that health always gets a thread.
      max: 400
    max-swallow-size: 64MB

zipper:
  data-dir: ./data
  retention-interval: 1h

spring:
  application:
    name: zipper
  main:
    banner-mode: off
  datasource:
    # Each commit is written at once, so a kill loses none. Spring closes the database, not H2's own hook.
    url: jdbc:h2:file:${zipper.ledger-dir}/ledger;MODE=MySQL;WRITE_DELAY=0;RETENTION_TIME=1000;DB_CLOSE_ON_EXIT=FALSE;DEFRAG_ALWAYS=TRUE;TRACE_LEVEL_FILE=0
    hikari:
      connection-timeout: 5000
      # No refill, so that evicting the pool closes a failed H2 and the next use opens it afresh.
      minimum-idle: 0
  flyway:
    # The ledger may share a MySQL database with other tables.
    table: zipper_schema_history
    baseline-on-migrate: true
    baseline-version: 0
  servlet:
    multipart:
      # Uploads streams a form itself, so that a file is not copied twice.
      enabled: false
  mvc:
    formcontent:
      filter:
        enabled: false
  task:
    scheduling:
      pool:
        size: 3
  lifecycle:
    timeout-per-shutdown-phase: 60s
  messages:
    fallback-to-system-locale: false

springdoc:
  api-docs:
    version: openapi_3_0
  swagger-ui:
    try-it-out-enabled: true
    default-models-expand-depth: 0
    disable-swagger-default-url: true

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus
  endpoint:
    health:
      show-details: when-authorized
      probes:
        enabled: true
      group:
        readiness:
          include: readinessState, warehouse, ledger
  health:
    db:
      enabled: false
    diskspace:
      enabled: false

logging:
  pattern:
    correlation: "%replace([%X{run}] ){'^\\[\\] $', ''}"
  level:
    org.flywaydb: error
    org.springdoc: error
    com.zaxxer.hikari: warn
