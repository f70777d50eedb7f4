# Zipper, with MySQL as its ledger and as a sample source. Put two secrets of your own in .env first:
#   printf 'ZIPPER_TOKEN=%s\nMYSQL_PASSWORD=%s\n' "$(openssl rand -hex 24)" "$(openssl rand -hex 24)" > .env
#   docker compose up
# For Hive as the warehouse, add these lines to .env:
#   COMPOSE_PROFILES=hive
#   ZIPPER_WAREHOUSE_URL=jdbc:hive2://hive:10000/default
services:
  zipper:
    build: .
    ports: ["127.0.0.1:8080:8080"]
    environment:
      ZIPPER_TOKENS_ADMIN_SECRET: ${ZIPPER_TOKEN:?see the top of docker-compose.yml}
      ZIPPER_TOKENS_ADMIN_ROLE: admin
      ZIPPER_WAREHOUSE_URL:
      ZIPPER_WAREHOUSE_STAGING: file:///staging
      ZIPPER_CONNECTIONS_SHOP_URL: jdbc:mysql://mysql/shop
      ZIPPER_CONNECTIONS_SHOP_USERNAME: zipper
      ZIPPER_CONNECTIONS_SHOP_PASSWORD: &password ${MYSQL_PASSWORD:?see the top of docker-compose.yml}
      SPRING_DATASOURCE_URL: jdbc:mysql://mysql/zipper
      SPRING_DATASOURCE_USERNAME: zipper
      SPRING_DATASOURCE_PASSWORD: *password
    volumes: ["data:/data", "staging:/staging"]
    # Long enough for running loads to finish or be cancelled.
    stop_grace_period: 60s
    depends_on:
      mysql:
        condition: service_healthy

  mysql:
    image: mysql:8.4
    ports: ["127.0.0.1:3306:3306"]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: zipper
      MYSQL_USER: zipper
      MYSQL_PASSWORD: *password
    volumes: ["mysql:/var/lib/mysql", "./dev/sample-source.sql:/docker-entrypoint-initdb.d/shop.sql:ro"]
    healthcheck:
      test: ["CMD", "mysqladmin", "ping", "-h", "127.0.0.1"]
      interval: 5s
      retries: 30

  hive:
    profiles: [hive]
    image: apache/hive:4.0.1
    ports: ["127.0.0.1:10000:10000"]
    environment:
      SERVICE_NAME: hiveserver2
    volumes: ["staging:/staging"]

volumes:
  data:
  staging:
  mysql:
