"""Getting ready and staying so: preferences, the doctor, local models and backups."""
