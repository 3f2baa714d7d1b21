gale_add_folders()
