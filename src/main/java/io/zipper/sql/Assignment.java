package io.zipper.sql;

/** A field, and the value that a step gives it. */
public record Assignment(Field field, Expr value) {}
