"""Getting models onto this machine: the catalog, downloads, and the library of installs."""
