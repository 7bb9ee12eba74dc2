// expect: all covered
// test-contains: struct FakeSensor final : Sensor
#include <memory>
#include <string>

struct Sensor {
    virtual ~Sensor() = default;
    virtual int read(int channel) = 0;
    virtual std::string unit() const = 0;
};

int alarm_level(Sensor &sensor)
{
    int first = sensor.read(0);
    if (first > 900 && sensor.read(1) < first)
        return 2;
    return sensor.unit() == "K" ? 1 : 0;
}

class Monitor {
public:
    explicit Monitor(std::unique_ptr<Sensor> sensor) : sensor_(std::move(sensor)) {}
    bool is_hot() { return sensor_ && sensor_->read(2) == 451; }

private:
    std::unique_ptr<Sensor> sensor_;
};
