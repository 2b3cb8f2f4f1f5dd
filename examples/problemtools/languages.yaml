# problemtools runs Python submissions with pypy3. With XDG_CONFIG_HOME set to the folder above, it uses python3.
python3:
  compile: "python3 -m py_compile {files}"
  run: 'python3 "{mainfile}"'
