project('blur', 'c')
executable('blur', 'main.c', 'blur.c')
