# A large heap for Jim Tcl: walks a random graph that is kept in dictionaries.
proc crawl {count} {
    set seed 7
    for {set i 0} {$i < $count} {incr i} {
        set targets {}
        foreach _ {1 2} {
            set seed [expr {$seed * 16807 % 2147483647}]
            lappend targets page/[expr {$seed % $count}]
        }
        dict set links page/$i $targets
    }
    set queue page/0
    set depth(page/0) 0
    for {set at 0} {$at < [llength $queue]} {incr at} {
        set page [lindex $queue $at]
        foreach link [dict get $links $page] {
            if {[info exists depth($link)]} continue
            set depth($link) [expr {$depth($page) + 1}]
            lappend queue $link
        }
    }
    lindex [lsort $queue] end
}

puts [crawl 50000]
