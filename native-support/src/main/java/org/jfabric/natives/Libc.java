package org.jfabric.natives;

/** The C library's functions, under their own names. */
public interface Libc {
  Libc CALLS = Natives.bind(Libc.class, "libc.so.6");

  int setenv(String name, String value, int overwrite);

  int unsetenv(String name);

  String strerror(int errno);

  int epoll_create1(int flags);

  int epoll_ctl(int epoll, int operation, int descriptor, long event);

  int epoll_wait(int epoll, long events, int most, int millis);

  int eventfd(int initial, int flags);

  int eventfd_write(int descriptor, long value);

  int fcntl(int descriptor, int command, int argument);

  int getdtablesize();

  int close(int descriptor);

  long open_memstream(long textPointer, long lengthPointer);

  int fclose(long stream);

  void free(long memory);
}
