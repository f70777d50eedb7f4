/** Who may call: tokens and roles, and the refusal of foreign origins and hosts. */
@NullMarked
package io.zipper.security;

import org.jspecify.annotations.NullMarked;
