/**
 * What all HTTP calls share: problem responses, strict parameters, uploads and the API's
 * description.
 */
@NullMarked
package io.zipper.web;

import org.jspecify.annotations.NullMarked;
