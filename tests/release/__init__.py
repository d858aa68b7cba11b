"""What programs and folders made for a release rely on. These tests may gain cases, and never lose one."""
