"""Game records: reading, checking, writing and packing them."""
