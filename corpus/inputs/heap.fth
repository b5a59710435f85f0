\ A large table for pForth: counts random keys in a hash table, then sieves primes.
4194304 constant slots
slots cells allocate throw constant table
variable seed  7 seed !

: random ( -- n )  seed @ 16807 * 2147483647 mod dup seed ! ;
: slot ( n -- address )  slots 1- and cells table + ;
: enter ( key -- )
    dup begin dup slot @ while 1+ repeat slot ! ;
: fill-table ( -- )  table slots cells erase  150000 0 do random enter loop ;
: cross ( prime limit -- )  over dup * do 1 table i + c! dup +loop drop ;
: sieve ( limit -- count )
    table over erase
    300 2 do table i + c@ 0= if i over cross then loop
    0 swap 2 do table i + c@ 0= - loop ;

fill-table  90000 sieve . cr
