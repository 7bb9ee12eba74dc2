<?xml version="1.0" encoding="UTF-8"?>
<coverage line-rate="0.6666" branch-rate="0.5" complexity="3" lines-covered="2" lines-valid="3" branches-covered="1" branches-valid="2" version="chaski VERSION" timestamp="0">
  <sources>
    <source>/my project</source>
  </sources>
  <packages>
    <package name="." line-rate="0.6666" branch-rate="0.5" complexity="3">
      <classes>
        <class name="x.c" filename="x.c" line-rate="0.6666" branch-rate="0.5" complexity="3">
          <methods>
            <method name="x_high" signature="" line-rate="0" branch-rate="0" complexity="0">
              <lines>
                <line number="6" hits="0" branch="true" condition-coverage="0% (0/1)"/>
              </lines>
            </method>
            <method name="x_low" signature="" line-rate="1" branch-rate="1" complexity="3">
              <lines>
                <line number="1" hits="1" branch="false"/>
                <line number="2" hits="1" branch="true" condition-coverage="100% (1/1)"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="false"/>
            <line number="2" hits="1" branch="true" condition-coverage="100% (1/1)"/>
            <line number="6" hits="0" branch="true" condition-coverage="0% (0/1)"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
