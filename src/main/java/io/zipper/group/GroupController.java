package io.zipper.group;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import io.zipper.source.jdbc.Databases;
import io.zipper.table.TableName;
import io.zipper.web.Documents;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The calls that define and describe groups. */
@RestController
@Tag(name = "Groups", description = "A whole database under history.")
class GroupController {
  private static final String MINIMAL = "{\"connection\": \"shop\"}";

  private final Groups groups;
  private final Databases databases;

  /** All groups, by name. */
  record GroupList(List<Group> groups) {}

  /** A database that the service's settings name. */
  record ConnectionInfo(
      String name, @Schema(allowableValues = {"mysql", "postgresql"}) String kind) {}

  record ConnectionList(List<ConnectionInfo> connections) {}

  GroupController(Groups groups, Databases databases) {
    this.groups = groups;
    this.databases = databases;
  }

  @GetMapping("/connections")
  @Operation(
      summary = "List the connections",
      description = "With their kinds, and never an address or a secret.")
  ConnectionList connections() {
    return new ConnectionList(
        databases.names().stream()
            .map(name ->
                new ConnectionInfo(name, databases.isPostgres(name) ? "postgresql" : "mysql"))
            .toList());
  }

  @GetMapping("/groups")
  @Operation(summary = "List the groups")
  GroupList list() {
    return new GroupList(groups.all());
  }

  @GetMapping("/groups/{group}")
  @Operation(summary = "Describe a group")
  Group get(@PathVariable TableName group) {
    return groups.get(group);
  }

  @PutMapping("/groups/{group}")
  @Operation(
      summary = "Put a database under history",
      description =
          "Each of its tables becomes an ordinary Zipper table. 201 for a new group, 200 for a"
              + " change.",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              required = true,
              content =
                  @Content(
                      mediaType = "application/json",
                      schema = @Schema(implementation = GroupDefinition.class),
                      examples = @ExampleObject(value = MINIMAL))))
  ResponseEntity<Groups.Plan> define(
      @PathVariable TableName group,
      @Parameter(description = "Show the tables, and define nothing.")
          @RequestParam(defaultValue = "false")
          boolean dryRun,
      HttpServletRequest request)
      throws IOException {
    GroupDefinition definition = GroupDefinition.read(Documents.read(request, MINIMAL));
    boolean creates = !dryRun && groups.find(group).isEmpty();
    return ResponseEntity.status(creates ? HttpStatus.CREATED : HttpStatus.OK)
        .body(groups.define(group, definition, dryRun));
  }

  @DeleteMapping("/groups/{group}")
  @Operation(
      summary = "Delete a group",
      description = "Its schedule and its following stop. Its tables stay, with their history.")
  Group delete(@PathVariable TableName group) {
    return groups.delete(group);
  }
}
