# The versions of Theseus that these skills work with. `theseus compat` does the comparison.
runtime: ">=0.1.0 <1.0.0"
