// How many blocks this process has asked the allocator for.
long allocation_count(void);
