# The original Cortex writes the database that the import test compares row by row.
pip_install cortex-ai-memory==2.5.0
