"""Read labels, and settle the classes, their order and the positive one."""
