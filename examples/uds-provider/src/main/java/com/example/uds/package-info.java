/** A complete provider over Unix domain sockets. */
@NullMarked
package com.example.uds;

import org.jspecify.annotations.NullMarked;
