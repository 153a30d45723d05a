/** Whole programs on JFabric, each of which checks its own result. */
@NullMarked
package com.example.programs;

import org.jspecify.annotations.NullMarked;
