FROM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /build
COPY .mvn .mvn
COPY pom.xml .
COPY src/main src/main
RUN mvn -B -ntp -Dmaven.test.skip package

FROM eclipse-temurin:25-jre
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 zipper && install -d -o zipper /data /staging
COPY --from=build /build/target/zipper.jar /opt/zipper.jar
USER zipper
VOLUME /data
# A container must listen beyond its own loopback, so it does not start without a token.
ENV ZIPPER_DATADIR=/data SERVER_ADDRESS=0.0.0.0
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["curl", "-fsS", "http://localhost:8080/actuator/health/readiness"]
# Rows live in DuckDB's memory and not on the heap.
ENTRYPOINT ["java", "-Xmx1g", "-jar", "/opt/zipper.jar"]
