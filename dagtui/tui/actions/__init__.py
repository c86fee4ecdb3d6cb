"""What keys do. `table` lists every action; the bindings, footer, help and palette are built from it."""
