CFLAGS = -O2

all: blur

blur: main.o blur.o
	$(CC) $(CFLAGS) -o $@ $^

clean:
	rm -f blur *.o

.PHONY: all clean
